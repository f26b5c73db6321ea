/** One file, so that the host is imported once. */
import "./targets/backend-output.js";
import "./targets/chat-commands.js";
import "./targets/config.js";
import "./targets/frames.js";
import "./targets/grants.js";
import "./targets/manifests.js";
import "./targets/paths.js";
