version: 1
name: questing
description: World of Warcraft, roaming alone on quests
reliable: true
deadline: 600ms
group_size: {min: 1, max: 1}
movement: roam
time_spent_s: {weibull: {shape: 0.66, scale: 440.01}}
client:
  size_bytes:
    values: {6: 4.96, 10: 7.34, 14: 20.75, 18: 2.82, 21: 2.36, 35: 50.18, 39: 9.20, 51: 2.39}
  gap_ms:
    - {weight: 55.7, weibull: {shape: 1.19, scale: 236.22}}
    - {weight: 12.6, weibull: {shape: 0.84, scale: 1073.63}, offset: 525.95}
    - {weight: 16.46, constant: 0}
    - {weight: 15.24, constant: 500}
server:
  size_bytes: {lognormal: {mu: 4.55, sigma: 1.22}}
  gap_ms:
    - {weight: 71.51, normal: {mean: 212.87, sd: 96.59}, min: 1}
    - {weight: 7.49, weibull: {shape: 0.91, scale: 451.55}, offset: 419.96}
    - {weight: 2.15, constant: 44}
    - {weight: 12.27, constant: 218}
    - {weight: 6.58, constant: 328}
basis:
  client.size_bytes: published (Suznjevic et al. 2014)
  client.gap_ms: published (Suznjevic et al. 2014)
  server.size_bytes: published (Suznjevic et al. 2014; an apparent slip in their script is corrected)
  server.gap_ms: published (Suznjevic et al. 2014)
  time_spent_s: published (Suznjevic et al. 2014)
  reliable: published (the game uses TCP)
  deadline: assumed (only the order of the categories is published)
  group_size: published (Suznjevic et al. 2009)
  movement: published (Suznjevic et al. 2009)
