/** The methods of OpenClaw's protocol that belong to the host. */
export const HOST_METHODS = (
  "connect health status agent agent.wait chat.send chat.abort chat.history commands.list tools.catalog tools.effective " +
  "tools.invoke plugin.approval.request plugin.approval.list plugin.approval.resolve plugin.approval.waitDecision " +
  "plugins.sessionAction plugins.uiDescriptors plugins.reload sessions.list sessions.pluginPatch sessions.catalog.list " +
  "sessions.catalog.read sessions.catalog.continue sessions.catalog.archive session.discussion.info " +
  "session.discussion.open cron.add cron.list cron.get cron.remove cron.run cron.update cron.status cron.runs " +
  "environments.list environments.status environments.create environments.destroy node.invoke node.invoke.result " +
  "gateway.suspend.prepare gateway.suspend.status gateway.suspend.resume"
).split(" ");
