display_information:
  name: Recipebot
  description: Describe an automation, refine it together and turn it on. Browse and use your team's AI playbooks.
  background_color: "#2b3a42"
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Recipebot
    always_online: true
  shortcuts:
    - name: Draft a recipe from this
      type: message
      callback_id: draft_from_message
      description: Start a recipe draft from this message
    - name: Run a recipe on this
      type: message
      callback_id: run_on_message
      description: Have Claude follow a playbook on this message and its thread
  slash_commands:
    - command: /recipe
      description: Browse and run the team's playbooks and recipes
      usage_hint: list | show NAME | search WORDS | new | edit NAME | on NAME | off NAME | run NAME | runs
      should_escape: false
    - command: /draft
      description: Describe an automation and get a recipe to refine
      usage_hint: every Monday, DM me a digest of failing CI in acme/api
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:join
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - reactions:read
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - member_joined_channel
      - message.channels
      - message.groups
      - message.im
      - reaction_added
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
