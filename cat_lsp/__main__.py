from cat_lsp.cli.main import main

raise SystemExit(main())
