# Picks a server that has space for a room, filling those in use first. Create one for each match.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: lockjoint
      gameServerState: Allocated
      counters:
        rooms:
          minAvailable: 1
    - matchLabels:
        agones.dev/fleet: lockjoint
      gameServerState: Ready
  counters:
    rooms:
      action: Increment
      amount: 1
