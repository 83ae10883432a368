from streetform.cli import main

main()
