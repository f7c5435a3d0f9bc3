import shlex
import subprocess

import pytest
import tiny

AWKWARD = "--workdir=my runs/$(date); 'x'"


def dry_run(script, *arguments):
    command = [tiny.ROOT / "launch" / script, "--dry-run", *arguments]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [shlex.split(line) for line in output.splitlines()]


def test_each_local_process_gets_its_own_id():
    commands = dry_run("processes.sh", "3", AWKWARD)
    assert [command[-2:] for command in commands] == [
        [f"--process_id={i}", AWKWARD] for i in range(3)
    ]


def test_one_machine_does_not_join_a_cluster():
    assert dry_run("local.sh", AWKWARD)[0][1:] == ["-m", "regat_jax.main", AWKWARD]


@pytest.mark.parametrize("launch", [["slurm.sh"], ["tpu.sh", "name", "zone"]])
def test_arguments_survive_the_remote_shell(launch):
    (command,) = dry_run(*launch, AWKWARD)
    assert shlex.split(command[-1].partition("=")[2])[-2:] == ["--distributed", AWKWARD]
