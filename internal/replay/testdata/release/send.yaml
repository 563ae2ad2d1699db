description: Send Alice good morning
requires:
  apps:
    - com.example.messages
ends:
  app: com.example.messages
  title: Alice
  id: cc49829dd3
steps:
  - tool: app.open
    args:
      package_name: com.example.messages
  - tool: ui.tap
    screen:
      app: com.example.messages
      title: Conversations
      id: 7ae4b40123
    target:
      label: Alice
      role: button
  - tool: ui.tap
    screen:
      app: com.example.messages
      title: Alice
      id: cc49829dd3
    target:
      role: field
      id: draft
    quiet: true
  - tool: ui.input_text
    args:
      text: good morning
      clear: true
    screen:
      app: com.example.messages
      title: Alice
      id: cc49829dd3
    target:
      role: field
      id: draft
  - tool: ui.tap
    screen:
      app: com.example.messages
      title: Alice
      id: cc49829dd3
    target:
      label: Send
      role: button
