"""Arrays only: lanes, random streams, the heat-bath update and parallel work."""
