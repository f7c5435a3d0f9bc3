"use strict";

const $ = (id) => document.getElementById(id);
const ARTICLE = /\.(html?|xhtml|txt|jsonl?)(\.gz)?$/i;
const entries = new Set(); // {file, caption, row}; only pictures have a caption
const page = () => [...entries].find((entry) => !entry.caption);

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function say(message, failed = false) {
  $("status").textContent = message;
  $("status").className = failed ? "failure" : "";
}

function refresh() {
  const hasPage = Boolean(page());
  $("text").disabled = hasPage;
  for (const { caption } of entries) if (caption) caption.hidden = hasPage;
}

function remove(entry) {
  entries.delete(entry);
  entry.row.remove();
  refresh();
}

function add(file, inFolder = false) {
  // A saved page's folder also holds scripts and frames, and pictures with no extension.
  const isArticle = !inFolder && ARTICLE.test(file.name);
  const isPicture = /^image\/(?!svg)/.test(file.type) || (inFolder && !file.type);
  if (!isArticle && !isPicture) {
    if (!inFolder) say(`${file.name} is not a page, a text file or a picture.`, true);
    return;
  }
  for (const old of entries) if (isArticle ? !old.caption : old.file.name === file.name) remove(old);
  const entry = { file, row: element("li") };
  const button = element("button", { type: "button", textContent: "Remove" });
  button.onclick = () => remove(entry);
  entry.row.append(element("span", { textContent: file.name }));
  if (!isArticle) {
    const preview = element("img", { src: URL.createObjectURL(file), alt: "" });
    preview.onload = preview.onerror = () => URL.revokeObjectURL(preview.src);
    entry.caption = element("input", { placeholder: "Caption", ariaLabel: `Caption of ${file.name}` });
    entry.row.prepend(preview);
    entry.row.append(entry.caption);
  }
  entry.row.append(button);
  $("chosen").append(entry.row);
  entries.add(entry);
  refresh();
}

function addFolder(reader) {
  reader.readEntries((found) => {
    for (const item of found) if (item.isFile) item.file((file) => add(file, true));
    if (found.length) addFolder(reader); // they come a hundred at a time
  });
}

$("files").onchange = ({ target }) => {
  say("");
  for (const file of target.files) add(file);
  target.value = "";
};
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  say("");
  for (const item of event.dataTransfer.items) {
    const found = item.webkitGetAsEntry();
    if (found?.isDirectory) addFolder(found.createReader());
    else if (item.kind === "file") add(item.getAsFile());
  }
};

function show(html) {
  const frame = $("card");
  frame.onload = () => {
    const body = frame.contentDocument.body;
    new ResizeObserver(() => (frame.style.height = `${body.scrollHeight + 4}px`)).observe(body);
    $("result").scrollIntoView({ behavior: "smooth" });
  };
  frame.srcdoc = html;
  URL.revokeObjectURL($("save").href);
  $("save").href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
}

document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  if (!page() && !$("text").value.trim()) return say("Paste some text, or drop a page.", true);
  const body = new FormData();
  body.append(...(page() ? ["page", page().file] : ["text", $("text").value]));
  for (const { file, caption } of entries) {
    if (!caption) continue;
    body.append("pictures", file);
    body.append("captions", caption.value);
  }
  for (const option of ["sentences", "images"]) body.append(option, $(option).value);
  say("Working…");
  $("go").disabled = true;
  let made = false;
  try {
    const reply = await fetch("summarize?format=html", { method: "POST", body });
    if (!reply.ok) throw new Error((await reply.json()).error);
    show(await reply.text());
    made = true;
    say("");
  } catch (error) {
    say(error.message, true);
  }
  $("card").hidden = $("result").hidden = !made;
  $("go").disabled = false;
};
