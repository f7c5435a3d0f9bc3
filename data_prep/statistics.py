"""The statistics of the ReGAT-Summ paper's Table 1, gathered an article at a time."""

from collections import Counter
from collections.abc import Sequence

from regat_jax.article import Article
from regat_jax.evaluation.markdown import markdown_table
from regat_jax.text.document import parse

_MEANS = {
    "AvgDocsLen": ("sentences", "articles"),
    "AvgSumLen": ("summary sentences", "articles"),
    "AvgImgCaps": ("captions", "articles"),
    "AvgSentTokens": ("tokens", "sentences"),
    "AvgCapTokens": ("caption tokens", "captions"),
}


class Statistics:
    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()

    def add(self, article: Article) -> None:
        document = parse(article)
        captions = [tokens for tokens in document.caption_tokens if tokens]
        self.totals.update(
            {
                "articles": 1,
                "sentences": len(document.sentences),
                "tokens": sum(len(sentence.tokens) for sentence in document.sentences),
                "summary sentences": len(article.reference),
                "captions": len(captions),
                "caption tokens": sum(map(len, captions)),
            }
        )

    def table(self, paper: Sequence[float] = ()) -> str:
        """Markdown, beside the paper's figures if it has this corpus."""
        rows = [["NumDocs", f"{self.totals['articles']:,}"]]
        for name, (total, count) in _MEANS.items():
            rows.append([name, f"{self.totals[total] / max(self.totals[count], 1):.1f}"])
        for row, figure in zip(rows, paper, strict=False):
            row.append(f"{figure:,}")
        return markdown_table(["Table 1", "Here", *(["Paper"] if paper else [])], rows)
