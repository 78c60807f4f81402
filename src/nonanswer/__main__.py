from nonanswer.cli.main import main

main()
