"""Where the `roomtrack` command starts."""


def start() -> None:
    """Ctrl-C is quiet even before the command line has loaded."""
    try:
        from roomtrack.cli.main import main

        main(prog_name="roomtrack")
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    start()
