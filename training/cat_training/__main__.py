import sys

from cat_training.main import main

sys.exit(main())
