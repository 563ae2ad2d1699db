description: Turn on Wi-Fi
requires:
  apps:
    - com.android.settings
ends:
  app: com.android.settings
  title: Network & internet
  id: e8ad14d617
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
      label: Network & internet
      role: button
  - tool: ui.tap
    screen:
      app: com.android.settings
      title: What is new
      id: a114e2a95a
    target:
      label: Understood
      role: button
    optional: true
  - tool: ui.tap
    screen:
      app: com.android.settings
      title: Network & internet
      id: e8ad14d617
    target:
      label: Wi-Fi
      role: switch
    want: on
