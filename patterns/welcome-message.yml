title: Welcome message
description: Send a fixed message to each person who joins a channel. Free to run.

parameters:
  type: object
  required: [message]
  properties:
    message: { type: string, minLength: 1, title: Message }
    to: { type: string, format: recipient, default: "{{event.user}}", title: Send to }

example:
  name: welcome-message
  title: Welcome message
  description: Greets each person who joins the channel.
  triggers: [welcome message]
  start: { kind: event, on: slack.member_joined, channel: "#general" }
  message: Welcome! Have a look at the pinned messages, and ask whatever you like.
  to: "{{event.user}}"

recipe:
  steps:
    - id: send
      kind: notify
      title: Send the welcome
      to: ${to}
      message: ${message}
