# Paste this at https://api.slack.com/apps under "Create New App", "From a manifest". See docs/slack.md.
display_information:
  name: Countersign
  description: Approve or deny what an AI agent is about to do.
features:
  app_home:
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Countersign
    always_online: true
  slash_commands:
    # A second app in one workspace needs another name here, and the same in SLACK_COMMAND.
    - command: /countersign
      description: See and manage approvals
      usage_hint: pending | history | away | back | whoami | help | grants | pause | resume | pair | console
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      - files:write
      - files:read
      - im:write
      - channels:read
      - groups:read
      - usergroups:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
