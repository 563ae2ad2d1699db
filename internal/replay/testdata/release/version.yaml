description: Which Android version do I have?
requires:
  apps:
    - com.android.settings
ends:
  app: com.android.settings
  title: About phone
  id: 4c98230780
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
      label: About phone
      role: button
  - tool: ui.read
    args:
      label: Android version
      at: after
      number: true
    screen:
      app: com.android.settings
      title: About phone
      id: 4c98230780
