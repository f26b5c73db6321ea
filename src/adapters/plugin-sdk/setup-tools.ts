export { detectBinary, resolveBrewExecutable } from "./lib/setup/binaries.js";
export { formatDocsLink } from "./lib/setup/docs-link.js";
export { formatCliCommand } from "./lib/web/cli-command.js";
export { STATE_DIR as CONFIG_DIR } from "./state-paths.js";
