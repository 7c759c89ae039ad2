version: 1
name: wow
description: World of Warcraft, all activities together
reliable: true
deadline: 500ms
group_size: {min: 1, max: 1}
movement: roam
client:
  size_bytes:
    values: {6: 52, 19: 14, 43: 34}
  gap_ms:
    - {weight: 62, uniform: {from: 0, to: 218.3}}
    - {weight: 25.7, uniform: {from: 218.3, to: 251.2}}
    - {weight: 12.3, uniform: {from: 251.2, to: 1500}}
server:
  size_bytes: {weibull: {shape: 0.8196, scale: 426}, max: 3010}
  gap_ms:
    - {weight: 62, uniform: {from: 0, to: 218.3}}
    - {weight: 25.7, uniform: {from: 218.3, to: 251.2}}
    - {weight: 12.3, uniform: {from: 251.2, to: 1500}}
basis:
  client.size_bytes: published (Svoboda, Karner and Rupp 2007)
  client.gap_ms: published (Svoboda, Karner and Rupp 2007)
  server.size_bytes: published (Svoboda, Karner and Rupp 2007)
  server.gap_ms: published (Svoboda, Karner and Rupp 2007)
  reliable: published (the game uses TCP)
  deadline: assumed
  group_size: assumed
  movement: assumed
