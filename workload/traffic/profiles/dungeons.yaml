version: 1
name: dungeons
description: World of Warcraft, a party of five in a dungeon
reliable: true
deadline: 400ms
group_size: {min: 5, max: 5}
movement: together
time_spent_s: {extreme: {location: 1321.42, scale: 1116}}
client:
  size_bytes:
    values: {6: 4.57, 10: 8.00, 14: 16.28, 19: 4.04, 22: 8.28, 35: 55.70, 51: 3.13}
  gap_ms:
    - {weight: 95.86, weibull: {shape: 0.58, scale: 268.37}}
    - {weight: 4.14, constant: 500}
server:
  size_bytes:
    - {weight: 99.15, weibull: {shape: 0.89, scale: 221.83}}
    - {weight: 0.85, extreme: {location: 7698.83, scale: 198.842}}
  gap_ms:
    - {weight: 78.35, weibull: {shape: 2.28, scale: 231.3}}
    - {weight: 2.58, weibull: {shape: 0.79, scale: 344.14}, offset: 405.96}
    - {weight: 3.06, constant: 44}
    - {weight: 9.55, constant: 200}
    - {weight: 6.46, constant: 328}
basis:
  client.size_bytes: published (Suznjevic et al. 2014)
  client.gap_ms: published (Suznjevic et al. 2014)
  server.size_bytes: published (Suznjevic et al. 2014; the sign of the extreme-value draw in their script is corrected)
  server.gap_ms: published (Suznjevic et al. 2014)
  time_spent_s: published (Suznjevic et al. 2014; the sign of the extreme-value draw in their script is corrected)
  reliable: published (the game uses TCP)
  deadline: assumed (only the order of the categories is published)
  group_size: published (Suznjevic et al. 2009)
  movement: published (Suznjevic et al. 2009)
