from uuct_sim.cli import main

main()
