version: 1
name: raiding
description: World of Warcraft, a raid of 10 to 40
reliable: true
deadline: 250ms
group_size: {min: 10, max: 40}
movement: together
time_spent_s: {weibull: {shape: 1.046, scale: 2786.5}}
client:
  size_bytes:
    values: {6: 3.81, 10: 4.35, 14: 12.15, 19: 20.18, 20: 3.63, 29: 6.81, 35: 45.53, 51: 3.54}
  gap_ms:
    - {weight: 85.73, weibull: {shape: 0.76, scale: 299.52}}
    - {weight: 14.27, constant: 0}
server:
  size_bytes:
    - {weight: 98.97, weibull: {shape: 0.86, scale: 941.79}}
    - {weight: 1.03, weibull: {shape: 0.91, scale: 1183.28}, offset: 7298.2}
  gap_ms:
    - {weight: 84.39, weibull: {shape: 1.99, scale: 188.92}}
    - {weight: 9.55, constant: 44}
    - {weight: 6.06, constant: 200}
basis:
  client.size_bytes: published (Suznjevic et al. 2014)
  client.gap_ms: published (Suznjevic et al. 2014)
  server.size_bytes: published (Suznjevic et al. 2014)
  server.gap_ms: published (Suznjevic et al. 2014)
  time_spent_s: published (Suznjevic et al. 2014, outside the evening peak)
  reliable: published (the game uses TCP)
  deadline: assumed (only the order of the categories is published)
  group_size: published (Suznjevic et al. 2009)
  movement: published (Suznjevic et al. 2009)
