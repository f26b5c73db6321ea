import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { planListener } from "../../src/domain/config/listener.js";
import { configFindings } from "../../src/domain/setup/config-checks.js";
import { auditReport } from "../../src/domain/setup/findings.js";
import { selectItems } from "../../src/domain/setup/migration-plan.js";
import { permissionFindings, tightened } from "../../src/domain/setup/permission-checks.js";
import { fc } from "../support/property.js";

const LONG = "0123456789abcdef0123456789abcdef";
const auth = { token: LONG };

it.each<[any, string[]]>([
  [{ auth }, []],
  [{ mode: "remote" }, []],
  [{}, ["critical gateway.loopback_no_auth"]],
  [{ auth: { mode: "none" } }, ["critical gateway.loopback_no_auth"]],
  [{ bind: "lan", auth: { mode: "none" } }, ["critical gateway.bind_no_auth"]],
  [{ bind: "lan", auth }, ["warn gateway.bind_no_tls"]],
  [{ bind: "lan", auth, tls: { enabled: true } }, []],
  [{ bind: "custom", customBindHost: "::1", auth }, []],
  [{ bind: "tailnet", auth }, ["warn gateway.config_invalid"]],
  [{ auth: { token: "short" } }, ["warn gateway.token_too_short"]],
  [{ auth: { token: "undefined" } }, ["critical gateway.token_placeholder_value"]],
  [{ auth: { password: LONG } }, ["warn config.secrets.gateway_password_in_config"]],
  [{ auth, tools: { allow: ["Exec"] } }, ["warn gateway.tools_invoke_http.dangerous_allow"]],
  [{ auth, controlUi: { allowedOrigins: ["*"] } }, ["warn gateway.control_ui.allowed_origins_wildcard"]],
  [
    { auth, controlUi: { dangerouslyAllowHostHeaderOriginFallback: true } },
    ["warn gateway.control_ui.host_header_origin_fallback"],
  ],
  [
    { auth, bind: "lan", tls: { enabled: true }, allowRealIpFallback: true },
    ["critical gateway.real_ip_fallback_enabled"],
  ],
])("audits the gateway %j", (gateway, expected) => {
  const settings = { gateway };
  const findings = configFindings({ settings, variables: {}, plugins: [], listener: planListener(settings, {}, {}) });
  expect(findings.map(({ severity, checkId }) => `${severity} ${checkId}`)).toEqual(expected);
});

it("reports an npm install only if its spec is not the version that it resolved to", () => {
  const installed = (spec): any => ({
    enablement: { enabled: false },
    install: { source: "npm", spec, resolvedSpec: "a@1.0.0" },
  });
  const settings = { gateway: { auth } };
  const details = (spec) =>
    configFindings({ settings, variables: {}, plugins: [installed(spec)], listener: planListener(settings, {}, {}) });
  expect(details("a@1.0.0")).toEqual([]);
  expect(details("a@^1")).toMatchObject([{ checkId: "plugins.installs_unpinned_npm_specs" }]);
});

it("reports any mode that lets others read or write, and mends it without adding a permission", () => {
  const kinds = fc.constantFrom(...(["state_dir", "config", "config_include", "tls_key"] as const));
  fc.assert(
    fc.property(kinds, fc.nat(0o7777), (kind, mode) => {
      const guarded = { kind, path: "/x", mode };
      expect(permissionFindings(guarded)).toHaveLength(mode & 0o066 ? 1 : 0);
      expect(permissionFindings({ ...guarded, mode: tightened(guarded) })).toEqual([]);
      expect(tightened(guarded) & ~mode).toBe(0);
    }),
  );
});

it("loses no finding to a suppression, and always says that a report is filtered", () => {
  const checkId = fc.constantFrom("a", "b", "security.audit.suppressions.active");
  const severity = fc.constantFrom(...(["info", "warn", "critical"] as const));
  const finding = fc.record({ checkId, severity, title: fc.constant("T"), detail: fc.constantFrom("X", "Y") });
  const rule = fc.record({ checkId, detailIncludes: fc.constantFrom("x", undefined) });
  fc.assert(
    fc.property(fc.array(finding), fc.array(rule, { minLength: 1 }), (all, rules) => {
      const { findings, summary, suppressedFindings = [] } = auditReport(all, rules, 0);
      expect(findings.length + suppressedFindings.length).toBe(all.length + 1);
      expect(summary.critical + summary.warn + summary.info).toBe(findings.length);
      expect(findings.at(-1)?.title).toBe("This report is filtered");
    }),
  );
});

it("leaves open exactly the open items that were selected", () => {
  const status = fc.constantFrom(...(["planned", "conflict", "error", "skipped"] as const));
  fc.assert(
    fc.property(fc.array(fc.tuple(status, fc.boolean())), (rows) => {
      const items = rows.map(([status], index) => ({ id: `${index}`, kind: "file", action: "copy", status }));
      const item = items.filter((_item, index) => rows[index]?.[1]).map(({ id }) => id);
      expect(Either.getOrThrow(selectItems(items, { item })).map(({ status }) => status)).toEqual(
        rows.map(([status, chosen]) => (chosen || status === "error" ? status : "skipped")),
      );
    }),
  );
});
