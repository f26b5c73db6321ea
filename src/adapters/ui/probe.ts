/** Only from inside a sandbox can a grant be set for sandboxes, and can it be seen whether the browser then sends it. */
import { PROBE } from "../../domain/ui/grant-cookie.js";
import { digestOf, type PageFile, pageFile } from "./files.js";

/**
 * Its fragment is a ticket, and then a tab's path. It redeems the one, asks for the other as an image on this same host,
 * and tells its parent whether that came. It tells `null` if the gateway could not be reached.
 */
const SCRIPT = `
const [, ticket, path] = /#([^/]*)(.*)/.exec(location.hash);
const tell = (outcome) => parent.postMessage(outcome, "*");
fetch("probe", { method: "POST", mode: "no-cors", credentials: "include", body: JSON.stringify({ ticket }) }).then(() => {
  if (!path) return tell(true);
  const image = new Image();
  image.onload = image.onerror = ({ type }) => tell(type === "load");
  image.src = location.protocol + "//" + location.host + path + "?${PROBE}";
}, () => tell(null));
`;

export const PROBE_PAGE: PageFile = pageFile("probe.html", Buffer.from(`<!doctype html><script>${SCRIPT}</script>`), {
  // Browsers differ on what 'self' means in a sandbox.
  "content-security-policy": `sandbox allow-scripts; default-src 'none'; script-src 'sha256-${digestOf(SCRIPT)}'; connect-src *; img-src *; frame-ancestors 'self'`,
});

/** The gateway's own answer where the grant came along. The plugin is not called. */
export const PROBE_IMAGE: PageFile = pageFile(
  "probe.svg",
  Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
  { "cache-control": "no-store" },
);
