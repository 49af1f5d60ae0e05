# What a server is to take as known. Servers keep nothing between requests, so each request says it all.
# With perception of your own, fill in the belief and set coverage.rest_is_seen. Without, send frames from Observe.

Map map            # With no fixtures and no kinds, the server uses its own.
Belief belief
Coverage coverage
Frame[] frames     # The server takes these into the belief and the coverage first, in order.
