title: Reminder
description: Send a fixed message, after a yes if approvers are named. Free to run.

parameters:
  type: object
  required: [message, to]
  properties:
    message: { type: string, minLength: 1, title: Message }
    to: { type: string, format: recipient, minLength: 1, title: Send to }
    approvers:
      type: array
      items: { type: string, format: person }
      title: Approvers
      description: People who must agree each time

example:
  name: reminder
  title: Reminder
  description: Sends a reminder.
  triggers: [send a reminder]
  start: { kind: schedule, cron: "0 15 * * 5", timezone: America/New_York }
  message: Please fill in your timesheet before you leave today. Thank you!
  to: "{{run.user}}"

recipe:
  steps:
    - $if: approvers
      then:
        id: approve
        kind: approval
        title: Check the reminder
        approvers: { $eval: approvers }
        question:
          $switch:
            "to[0] in ['C', 'G']": "Send this reminder to <#${to}>?\n\n${message}"
            "to[0] in ['U', 'W']": "Send this reminder to <@${to}>?\n\n${message}"
            "to[0] == '#'": "Send this reminder to ${to}?\n\n${message}"
            $default: "Send this reminder?\n\n${message}"
    - id: send
      kind: notify
      title: Send the reminder
      to: ${to}
      message: ${message}
