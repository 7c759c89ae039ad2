version: 1
name: trading
description: World of Warcraft, trading and crafting
reliable: true
deadline: 1s
group_size: {min: 1, max: 1}
movement: still
time_spent_s: {weibull: {shape: 0.69, scale: 190.98}}
client:
  size_bytes:
    values: {6: 5.25, 10: 4.21, 14: 34.05, 15: 5.72, 18: 3.19, 35: 32.50, 39: 9.14, 51: 5.94}
  gap_ms:
    - {weight: 50.53, weibull: {shape: 0.99, scale: 176.74}}
    - {weight: 28.53, weibull: {shape: 0.66, scale: 1220.33}, offset: 500.95}
    - {weight: 17.6, constant: 0}
    - {weight: 3.34, constant: 500}
server:
  size_bytes: {weibull: {shape: 1.0606, scale: 284.64}} # 1.02 + 0.000406 n; 55.0688 n^0.356694
  gap_ms: {weibull: {shape: 1.9428, scale: 208.95}} # 1.41942 n^0.0681572; 118.508 + 298.763 exp(-0.0119498 n)
basis:
  client.size_bytes: published (Suznjevic et al. 2014)
  client.gap_ms: published (Suznjevic et al. 2014)
  server.size_bytes: published (Suznjevic et al. 2014, for n = 100 players nearby)
  server.gap_ms: published (Suznjevic et al. 2014, for n = 100 players nearby)
  time_spent_s: published (Suznjevic et al. 2014)
  reliable: published (the game uses TCP)
  deadline: assumed (only the order of the categories is published)
  group_size: published (Suznjevic et al. 2009)
  movement: published (Suznjevic et al. 2009)
