/** Whether a browser sends a grant from inside a sandbox can be found out only from inside one. */
import { PROBE } from "../../domain/ui/grant-cookie.js";
import { digestOf, type PageFile, pageFile } from "./files.js";

/** It asks for the tab's path, which is in its fragment, as an image. Only the path is taken, so the host stays the same. */
const SCRIPT = `
const url = new URL("?${PROBE}", location.href);
url.pathname = location.hash.slice(1);
const image = new Image();
image.onload = image.onerror = ({ type }) => parent.postMessage(type === "load", "*");
image.src = url;
`;

export const PROBE_PAGE: PageFile = pageFile("probe.html", Buffer.from(`<!doctype html><script>${SCRIPT}</script>`), {
  // Browsers differ on what 'self' means in a sandbox.
  "content-security-policy": `sandbox allow-scripts; default-src 'none'; script-src 'sha256-${digestOf(SCRIPT)}'; img-src *; frame-ancestors 'self'`,
});

/** The gateway's own answer where the grant came along. The plugin is not called. */
export const PROBE_IMAGE: PageFile = pageFile(
  "probe.svg",
  Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
  { "cache-control": "no-store" },
);
