description: Add coffee beans to the cart
requires:
  apps:
    - com.example.shop
ends:
  app: com.example.shop
  title: Coffee beans
  id: 139914767d
steps:
  - tool: app.open
    args:
      package_name: com.example.shop
  - tool: ui.tap
    screen:
      app: com.example.shop
      title: Corner shop
      id: 425a7070af
    target:
      label: Coffee beans
      role: button
  - tool: ui.tap
    screen:
      app: com.example.shop
      title: Coffee beans
      id: 139914767d
    target:
      label: Add to cart
      role: button
  - tool: ui.read
    args:
      label: In cart
      at: after
      number: true
    screen:
      app: com.example.shop
      title: Coffee beans
      id: 139914767d
