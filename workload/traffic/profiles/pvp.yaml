version: 1
name: pvp
description: World of Warcraft, battlegrounds and arenas
reliable: true
deadline: 150ms
group_size: {min: 4, max: 80}
movement: fight
time_spent_s: {weibull: {shape: 0.61, scale: 603.57}}
client:
  size_bytes:
    values: {6: 7.63, 10: 5.60, 14: 13.12, 19: 3.11, 35: 59.50, 51: 6.66, 58: 4.38}
  gap_ms:
    - {weight: 78.4, weibull: {shape: 0.79, scale: 208.5}}
    - {weight: 20.18, constant: 0}
    - {weight: 1.42, constant: 500}
server:
  size_bytes: # half battlegrounds, half arenas; for n players the scale is (258.33 + 38 n) / 1.177897
    - {weight: 32.89, weibull: {shape: 0.87, scale: 907.12}} # Alterac Valley, n = 21.32
    - {weight: 24.56, weibull: {shape: 0.87, scale: 570.96}} # Arathi Basin, n = 10.9
    - {weight: 32.5, weibull: {shape: 0.87, scale: 545.47}} # Warsong Gulch, n = 10.11
    - {weight: 7.97, weibull: {shape: 0.87, scale: 643.22}} # Eye of the Storm, n = 13.14
    - {weight: 2.08, weibull: {shape: 0.87, scale: 703.23}} # Strand of the Ancients, n = 15
    - {weight: 45.04, weibull: {shape: 0.76, scale: 348.36}} # arena 2v2, n = 4
    - {weight: 45.16, weibull: {shape: 0.76, scale: 412.88}} # arena 3v3, n = 6
    - {weight: 9.78, weibull: {shape: 0.76, scale: 541.92}} # arena 5v5, n = 10
  gap_ms:
    - {weight: 83.32, weibull: {shape: 1.71, scale: 193.26}}
    - {weight: 4.13, constant: 44}
    - {weight: 4.11, constant: 200}
    - {weight: 8.44, constant: 328}
basis:
  client.size_bytes: published (Suznjevic et al. 2014)
  client.gap_ms: published (Suznjevic et al. 2014)
  server.size_bytes: published (Suznjevic et al. 2014; the weight of Eye of the Storm in their script is corrected)
  server.gap_ms: published (Suznjevic et al. 2014)
  time_spent_s: published (Suznjevic et al. 2014)
  reliable: published (the game uses TCP)
  deadline: assumed (only the order of the categories is published)
  group_size: published (Suznjevic et al. 2009)
  movement: published (Suznjevic et al. 2009)
