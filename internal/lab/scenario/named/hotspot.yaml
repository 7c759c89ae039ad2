# Players crowd into five towns, and some travel between them.
nodes: 500
duration: 5m
mobility: {model: hotspot, hotspots: 5, radius: 50}
