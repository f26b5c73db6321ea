/** A workspace may be the very folder that the config is in. Backups of it are as secret. */
export const isSettingsFile = (path: string): boolean =>
  /(?:^|[/\\])(?:\.env|(?:chela|openclaw)\.json5?)(?:\.[^/\\]*)?$/i.test(path);
