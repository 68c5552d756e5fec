#!/usr/bin/env python3
"""Time kubemortem beside ripgrep and gzip, and print the tables of docs/performance.md.

Needs Linux, Python 3.11, rg, tar, gzip and 5 GB of disk. Exits 1 if a figure misses its goal.
"""

from __future__ import annotations

import argparse
import functools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import inputs
from inputs import ROOT, Bundle

Command = Sequence[str | Path]
DOCS = ROOT / "docs/performance.md"
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)
ARCHIVE_BUNDLES = 20_000
# A rare word and a common one: masking the hits is most of what a search costs beyond ripgrep's.
WORDS_TO_FIND = ("OOMKilled", "refused")


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass
class Row:
    work: str
    cost: Cost
    baseline_name: str
    baseline: Cost
    most_ratio: float | None
    most_megabytes: float | None = None

    def holds(self) -> bool:
        is_small = self.most_megabytes is None or self.cost.megabytes <= self.most_megabytes
        return is_small and (self.most_ratio is None or self.cost.seconds <= self.most_ratio * self.baseline.seconds)

    def __str__(self) -> str:
        goals = ((self.most_ratio, "×"), (self.most_megabytes, "MB"))
        goal = ", ".join(f"{most:.3g} {unit}" for most, unit in goals if most)
        return (
            f"| {self.work} | {self.cost.seconds:.3g} s | {self.cost.cpu_seconds:.3g} s | {self.cost.megabytes:.0f} MB "
            f"| {self.cost.seconds / self.baseline.seconds:.2f} × {self.baseline_name} "
            f"| {goal}{'' if self.holds() else ' (missed)'} |"
        )


def once(command: Command) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0 and (command[0], child.returncode) != ("rg", 1):
        sys.exit(f"{' '.join(map(str, command))} exited {child.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def in_turn(runs: int, *trials: Callable[[], Cost]) -> list[Cost]:
    """Median times and the highest peak of each trial. They take turns, so that all meet the same noise."""
    rounds = [[trial() for trial in trials] for _ in range(runs)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.cpu_seconds for cost in costs),
            max(cost.megabytes for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]


def size_of(path: Path) -> int:
    files = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    return sum(map(os.path.getsize, files)) if path.is_dir() else path.stat().st_size


class Bench:
    def __init__(self, binary: Path, work: Path, phrases: Path, real: Path | None) -> None:
        self.binary, self.work, self.phrases, self.real = binary, work, phrases, real

    def grep(self, path: Path) -> Callable[[], Cost]:
        return lambda: once(["rg", "--no-config", "-uuu", "-c", "-F", "-f", self.phrases, path])

    def analyze(self, path: Path, cause: str | None = inputs.PLANTED_CAUSE) -> Callable[[], Cost]:
        """A first run, not timed, fills the page cache and proves that the work is done."""
        command: Command = [self.binary, "analyze", path, "--format", "json"]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        if cause and [incident["cause"] for incident in report["incidents"]][:1] != [cause]:
            sys.exit(f"{path}: the first cause is not {cause}")
        if report["coverage"]["bytes_read"] < 0.99 * size_of(path):
            sys.exit(f"{path}: only {report['coverage']['bytes_read']} bytes were read")
        return lambda: once(command)

    def batch(self, archive: Path, *options: str, is_repeat: bool = False) -> Callable[[], Cost]:
        def trial() -> Cost:
            out = self.work / "results"
            if not is_repeat:
                shutil.rmtree(out, ignore_errors=True)
            cost = once([self.binary, "batch", archive, "--out", out, *options])
            rows = 0
            for file in out.glob("*.jsonl"):
                with file.open() as lines:
                    rows += sum(1 for line in lines if not json.loads(line).get("error"))
            if rows != sum(1 for _ in os.scandir(archive)):
                sys.exit(f"{archive}: only {rows} incidents were analysed")
            return cost

        return trial

    def paste(self) -> Iterator[Row]:
        path = sorted(inputs.pastes(self.work, 200).iterdir(), key=size_of)[150]
        ours, grep = in_turn(41, self.analyze(path, None), self.grep(path))
        yield Row(f"One paste, {size_of(path) / 1e3:.0f} KB", ours, "ripgrep", grep, 0.3)

    def bundle(self) -> Iterator[Row]:
        path = inputs.bundle(self.work, Bundle())
        ours, grep = in_turn(9, self.analyze(path), self.grep(path))
        yield Row(f"A generated must-gather, {size_of(path) / 1e6:.0f} MB", ours, "ripgrep", grep, 0.9)
        if self.real:
            ours, grep = in_turn(9, self.analyze(self.real, None), self.grep(self.real))
            yield Row(f"A real must-gather, {size_of(self.real) / 1e6:.0f} MB", ours, "ripgrep", grep, 0.9)

    def logs(self) -> Iterator[Row]:
        small, large = (inputs.bundle(self.work, Bundle(rotated_logs=count)) for count in (9, 99))
        tenth, ours, grep = in_turn(3, self.analyze(small), self.analyze(large), self.grep(large))
        yield Row(f"{size_of(large) / 1e9:.1f} GB, mostly logs", ours, "ripgrep", grep, 0.6, 100)
        yield Row("The same", ours, "a tenth of the logs", tenth, 11, 1.5 * tenth.megabytes)
        archive = inputs.packed(self.work, small)
        ours, gzip = in_turn(5, self.analyze(archive), lambda: once(["gzip", "-t", archive]))
        yield Row(f"A tar.gz of {size_of(small) / 1e6:.0f} MB", ours, "`gzip -t`", gzip, 0.45)

    def objects(self) -> Iterator[Row]:
        small, large = (inputs.bundle(self.work, Bundle(namespaces=count)) for count in (360, 3600))
        tenth, ours = in_turn(3, self.analyze(small), self.analyze(large))
        pods = 3600 * inputs.PODS_IN_A_NAMESPACE
        work = f"{pods:,} pods and {pods * inputs.EVENTS_OF_A_POD:,} events"
        yield Row(work, ours, "a tenth of the objects", tenth, 11, 300)
        small, large = (inputs.bundle(self.work, Bundle(namespaces=count, is_outage=True)) for count in (100, 1000))
        tenth, ours = in_turn(3, self.analyze(small), self.analyze(large))
        yield Row("4,000 pods, all failing", ours, "a tenth of the objects", tenth, 11, 600)

    def answer(self, words: list[str], path: Path, expected: str) -> Callable[[], Cost]:
        """A first run, not timed, proves that the answer is there."""
        command: Command = [self.binary, *words, "--from", path]
        if expected not in subprocess.run(command, capture_output=True, text=True, check=True).stdout:
            sys.exit(f"{path}: `{' '.join(words)}` does not show {expected!r}")
        return lambda: once(command)

    def browse(self) -> Iterator[Row]:
        path = self.real or inputs.bundle(self.work, Bundle())
        where = f"the {'real' if self.real else 'generated'} must-gather"
        logs = sorted(path.glob("**/pods/*/*/*/logs/current.log"), key=lambda log: (size_of(log), log))
        logs = [log for log in logs if size_of(log)]
        log = logs[len(logs) // 2]
        namespace, pod, container = log.parts[-7], log.parts[-5], log.parts[-3]
        get = self.answer(["get", "pods", "-A"], path, pod)
        opening = log.read_text(errors="replace")[:20]
        read = self.answer(["logs", pod, "-n", namespace, "-c", container], path, opening)
        pods, lines, grep = in_turn(9, get, read, self.grep(path))
        yield Row(f"`get pods -A`, {where}", pods, "ripgrep", grep, 0.5)
        yield Row("`logs`, a log of middling size", lines, "ripgrep", grep, 0.5)
        for word in WORDS_TO_FIND:
            search = functools.partial(once, ["rg", "--no-config", "-uuu", "-n", word, path])
            ours, grep = in_turn(21, self.answer(["grep", word], path, word), search)
            yield Row(f"`grep {word}`", ours, "ripgrep for that word", grep, 1.5)

    def audit(self) -> Iterator[Row]:
        path = inputs.audit_log(self.work, 10**9)
        story: Command = [self.binary, "why", "configmap/settings-7", path]
        if b"dana deleted" not in subprocess.run(story, capture_output=True, check=True).stdout:
            sys.exit(f"{path}: the one change by a person was lost")
        ours, grep = in_turn(3, self.analyze(path, None), self.grep(path))
        yield Row(f"{size_of(path) / 1e9:.1f} GB of audit log", ours, "ripgrep", grep, None, 200)

    def tickets(self) -> Iterator[Row]:
        archive = inputs.pastes(self.work, 20_000)
        work = f"`batch`, 20,000 pastes, {size_of(archive) / 1e6:.0f} MB"
        trials = self.batch(archive, "--jobs", "1"), self.batch(archive, "--jobs", "2"), self.batch(archive)
        os.sync()  # Or the kernel writes the new inputs out on the cores that are being timed.
        grep, one, two, ours, again = in_turn(7, self.grep(archive), *trials, self.batch(archive, is_repeat=True))
        yield Row(work, ours, "ripgrep", grep, 6, 200)
        yield Row("The same on two threads", two, "one thread", one, 1 / 1.7)
        yield Row("The same again, nothing changed", again, "the first run", ours, 0.5)
        large = inputs.pastes(self.work, 200_000)
        os.sync()
        # ripgrep goes first each time, to bring back the pages that the kernel dropped meanwhile.
        _, few, _, many = in_turn(3, self.grep(archive), self.batch(archive), self.grep(large), self.batch(large))
        yield Row("`batch`, 200,000 pastes", many, "20,000", few, 11)

    def sizing(self) -> Iterator[str]:
        folder = self.real or inputs.bundle(self.work, Bundle())
        sort = "real" if self.real else "generated"
        yield f"| {ARCHIVE_BUNDLES:,} copies of the {sort} bundle | Each, on a core | Peak | 1 pod | 4 pods | 16 pods |"
        yield "| --- | --- | --- | --- | --- | --- |"
        archive = inputs.packed(self.work, folder)
        for form, incident in (("Folders", folder), ("tar.gz", archive)):
            (cost,) = in_turn(3, self.batch(inputs.repeated(self.work, incident, 8), "--jobs", "2"))
            each = cost.seconds * 2 / 8
            minutes = " | ".join(f"{ARCHIVE_BUNDLES * each / (2 * pods) / 60:.1f} min" for pods in (1, 4, 16))
            stored = f"{form}, {size_of(incident) / 1e6:.0f} MB each"
            yield f"| {stored} | {each:.2f} s | {cost.megabytes:.0f} MB | {minutes} |"


def machine() -> str:
    def version(*command: str) -> str:
        return " ".join(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[:2])

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"
    return f"Measured on {cores} under Linux, with {version('rg', '--version')} and {version('gzip', '--version')}."


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/kubemortem")
    parser.add_argument("--work", type=Path, default=ROOT / "target/bench", help="where the inputs are made and kept")
    parser.add_argument("--phrases", type=Path, help="what ripgrep counts [default: 400 from the catalogue]")
    parser.add_argument("--real", type=Path, help="the folder of a real must-gather, to time as well")
    everything = "paste,bundle,logs,objects,browse,audit,tickets,sizing"
    parser.add_argument("--only", default=everything, help="[default: %(default)s]")
    parser.add_argument("--update-docs", action="store_true", help=f"put the tables into {DOCS.name}")
    args = parser.parse_args()
    if not args.bin.is_file():
        parser.error(f"{args.bin} is missing; run cargo build --release")
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.bin.resolve(), args.work, args.phrases or inputs.phrases(args.work), args.real)
    known = (bench.paste, bench.bundle, bench.logs, bench.objects, bench.browse, bench.audit, bench.tickets)
    jobs = {job.__name__: job for job in known}
    chosen = args.only.split(",")
    if unknown := set(chosen) - {*jobs, "sizing"}:
        parser.error(f"there is no job {unknown.pop()}")
    lines: list[str] = []

    def show(line: str) -> None:
        lines.append(line)
        print(line, flush=True)

    show(machine() + (" ripgrep counts the phrases of a file given with `--phrases`.\n" if args.phrases else "\n"))
    show("| Work | Time | CPU | Peak | Time, as a ratio | Goal: at most |\n| --- | --- | --- | --- | --- | --- |")
    all_hold = True
    for row in (row for name, job in jobs.items() if name in chosen for row in job()):
        show(str(row))
        all_hold &= row.holds()
    if "sizing" in chosen:
        show("\n" + "\n".join(bench.sizing()))
    if args.update_docs:
        DOCS.write_text(FIGURES.sub(lambda _: "\n".join(lines) + "\n", DOCS.read_text()))
    return int(not all_hold)


if __name__ == "__main__":
    sys.exit(main())
