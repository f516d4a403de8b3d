"""Our three parsers and their peers in turn, on one thread.

    python -m benchmarks DATA [--spacy-python PYTHON] [--udpipe] [--jar BerkeleyParser-1.7.jar]

DATA holds dependency/{train,dev,test}.conllu and constituency/{train,dev,test}.mrg.
"""

import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--spacy-python", help="a Python with spaCy 3.8")
    parser.add_argument("--udpipe", action="store_true", help="needs the extra `udpipe`")
    parser.add_argument("--jar", help="the Berkeley parser's")
    options = parser.parse_args()
    peers = {
        "dependency": ["--udpipe"] * options.udpipe
        + (["--spacy-python", options.spacy_python] if options.spacy_python else []),
        "constituency": ["--jar", options.jar] if options.jar else [],
    }
    for kind, flags in peers.items():
        command = [sys.executable, "-m", f"benchmarks.{kind}", str(options.data / kind), *flags]
        if status := subprocess.run(command).returncode:
            sys.exit(status)
        print(flush=True)


if __name__ == "__main__":
    main()
