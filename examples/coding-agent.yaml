# Starter rules for a coding agent. What no rule allows asks the owners, whose card offers "Allow 1 hour" and
# "Always allow". One such tap covers all the edits in a project, or all the fetches from a host.

limits:
  # `countersign hook install --wait` sets how long the agent holds a call. The shorter of the two applies.
  wait: 1h

rules:
  # Looking around, asking a forge or a cluster, running tests and builds, and committing: see docs/rules.md.
  # A build runs the project's own code. Take `build` out if you do not trust the agent that far.
  - { name: routine, does: [read, query, build, commit], action: allow }

  # All else asks. Secrets, deleting, publishing and changing the system ask every time, with no standing permission.
  # Add your own rules below, such as:
  #   - { command: shopctl status, action: allow }
  #   - { does: edit, action: allow }
  #   - { command: git push --force, action: deny }
