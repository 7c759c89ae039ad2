version: 1
name: quake3
description: Quake III Arena
reliable: false
deadline: 100ms
group_size: {min: 2, max: 9}
movement: fight
client:
  size_bytes:
    quantiles: {0: 25, 0.001: 25, 0.01: 26, 0.05: 27, 0.1: 27.4, 0.2: 29, 0.3: 30, 0.4: 31, 0.5: 32, 0.6: 33, 0.7: 34, 0.8: 35, 0.9: 36, 0.95: 37, 0.99: 38, 0.999: 40, 1: 41}
  gap_ms:
    quantiles: {0: 0, 0.001: 9.7, 0.01: 10.3, 0.05: 10.66, 0.45: 10.75, 0.6: 10.9, 0.7: 11.6, 0.8: 11.7, 0.9: 11.8, 0.95: 12.2, 0.99: 13.6, 0.999: 15.8, 1: 60}
  memory: [{share: 0.5, packets: 15}]
server:
  size_bytes: {lognormal: {mu: 5.358, sigma: 0.47}, min: 32, max: 960}
  gap_ms: 50
  memory: [{share: 1, packets: 4}]
match: {players: 9, fixed_share: 0.25}
basis:
  client.size_bytes: measured (five clients in the traces of Saldana et al.; Branch and Armitage give 25 to 45 B, and 90% in 28 to 38 B)
  client.gap_ms: measured (five clients in the traces of Saldana et al.)
  client.memory: measured (set to the lag-1 autocorrelation of the same traces)
  server.size_bytes: published (Branch and Armitage give 32 to 960 B, and 90% in 98 to 460 B; the lognormal shape is assumed)
  server.gap_ms: published (Branch and Armitage)
  server.memory: assumed (Branch and Armitage find an exponential decay, and print no values)
  match: assumed (a quarter of a message is fixed, and the rest grows with the players)
  reliable: published (the game uses UDP)
  deadline: assumed
  group_size: published (the matches of Branch and Armitage)
  movement: assumed
