"""`python -m mmrgbtdog`."""

from mmrgbtdog.cli.main import main

raise SystemExit(main())
