from proofbook.cli import main

main()
