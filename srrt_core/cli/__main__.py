"""For `torchrun -m srrt_core.cli train …`."""

from srrt_core.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
