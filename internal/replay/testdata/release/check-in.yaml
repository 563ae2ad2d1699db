description: Do the daily check-in
requires:
  apps:
    - com.example.checkin
ends:
  app: com.example.checkin
  title: Checked in
  id: 606727db4a
steps:
  - tool: app.open
    args:
      package_name: com.example.checkin
  - tool: ui.tap
    screen:
      app: com.example.checkin
      title: Daily rewards
      id: b661e3ccb3
    target:
      label: Check in
      role: button
  - tool: ui.tap
    screen:
      app: com.example.checkin
      title: Check in for today?
      id: cdd9f2ae81
    target:
      label: Confirm
      role: button
  - tool: ui.read
    args:
      label: Points
      at: after
      number: true
    screen:
      app: com.example.checkin
      title: Checked in
      id: 606727db4a
