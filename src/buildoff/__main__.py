from buildoff.cli import main

main()
