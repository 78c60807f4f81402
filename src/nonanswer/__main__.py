from nonanswer.cli.app import main

main()
