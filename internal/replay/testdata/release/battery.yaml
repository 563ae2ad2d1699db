description: What is the battery level?
requires:
  apps:
    - com.android.settings
ends:
  app: com.android.settings
  title: Battery
  id: 7ed044c7be
steps:
  - tool: app.open
    args:
      package_name: com.android.settings
  - tool: ui.tap
    screen:
      app: com.android.settings
      title: Settings
      id: 5ae8eb8234
    target:
      label: Battery
      role: button
  - tool: ui.read
    args:
      label: Battery level
      at: after
      number: true
    screen:
      app: com.android.settings
      title: Battery
      id: 7ed044c7be
