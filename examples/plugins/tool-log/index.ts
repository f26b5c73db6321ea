import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

const KEPT = 50;

const STYLE = `:root { color-scheme: light dark; font: 14px/1.5 sans-serif }
body { margin: 1rem }
table { width: 100%; margin-top: 0.5rem; border-collapse: collapse }
th, td { padding: 0.4rem 0.5rem 0.4rem 0; border-bottom: 1px solid #8884; text-align: left }`;

const cell = (text: string) => `<td>${text.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</td>`;

export default definePluginEntry({
  id: "tool-log",
  name: "Tool log",
  description: "Shows the latest tool calls in a tab of the Control UI",
  register(api) {
    let calls: string[][] = [];
    api.on("after_tool_call", ({ toolName, error }) => {
      calls = [[new Date().toLocaleTimeString(), toolName, error ?? "Done"], ...calls].slice(0, KEPT);
    });

    // The frame may only read, so the page is made here, and a link loads it again.
    const page = () => `<!doctype html><title>Tool log</title><link rel="stylesheet" href="/tool-log/style.css">
      <a href="/tool-log">Refresh</a>
      <table><tr><th>Time<th>Tool<th>Outcome${calls.map((call) => `<tr>${call.map(cell).join("")}`).join("")}</table>`;

    api.registerHttpRoute({
      path: "/tool-log",
      // A prefix, so that the tab's grant covers the style sheet too.
      match: "prefix",
      auth: "gateway",
      handler: (req, res) => {
        const [type, body] = req.url === "/tool-log/style.css" ? ["text/css", STYLE] : ["text/html", page()];
        res.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
      },
    });
    api.session.controls.registerControlUiDescriptor({
      surface: "tab",
      id: "calls",
      label: "Tool log",
      description: `The last ${KEPT} tool calls`,
      icon: "list",
      group: "agent",
      path: "/tool-log",
    });
  },
});
