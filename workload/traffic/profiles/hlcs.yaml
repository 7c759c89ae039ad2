version: 1
name: hlcs
description: Half-Life Counter-Strike
reliable: false
deadline: 100ms
group_size: {min: 2, max: 9}
movement: fight
client:
  size_bytes:
    quantiles: {0: 31, 0.001: 31, 0.01: 32, 0.05: 33, 0.1: 34, 0.2: 36, 0.3: 37, 0.4: 38, 0.5: 40, 0.6: 42, 0.7: 45, 0.8: 47, 0.9: 51, 0.95: 54, 0.99: 59, 0.999: 65, 1: 76}
  gap_ms:
    quantiles: {0: 30, 0.01: 32.8, 0.05: 33.1, 0.2: 33.3, 0.4: 33.6, 0.5: 33.9, 0.54: 34.6, 0.545: 48.6, 0.6: 49.4, 0.7: 49.9, 0.9: 50.1, 0.99: 50.5, 0.999: 51.5, 1: 61.2}
  memory: [{share: 0.42, packets: 1.5}, {share: 0.12, packets: 12}, {share: 0.44, packets: 110}]
server:
  size_bytes: {lognormal: {mu: 4.9, sigma: 0.45}, min: 16, max: 1000}
  gap_ms: 60
  memory: [{share: 0.42, packets: 1.5}, {share: 0.12, packets: 12}, {share: 0.44, packets: 110}]
match: {players: 9, fixed_share: 0.25}
basis:
  client.size_bytes: measured (five clients in the traces of Saldana et al.)
  client.gap_ms: measured (five clients in the traces of Saldana et al.)
  client.memory: measured (set to the autocorrelation of the same traces at lags 1 to 100)
  server.size_bytes: assumed
  server.gap_ms: assumed (as Half-Life Deathmatch, on the same engine)
  server.memory: assumed (Branch and Armitage find a longer memory than one Markov step, and print no values)
  match: assumed (a quarter of a message is fixed, and the rest grows with the players)
  reliable: published (the game uses UDP)
  deadline: assumed
  group_size: published (the matches of Branch and Armitage)
  movement: assumed
