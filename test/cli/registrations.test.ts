import { expect, it } from "vitest";
import { methods } from "../../src/domain/registrations/table.js";
import { NOT_PROMISED } from "../registrations/samples.js";
import { hostScenarios } from "../registrations/scenarios/host.js";
import { providerScenarios } from "../registrations/scenarios/providers.js";
import { MARK } from "../registrations/scenarios/scenario.js";

const scenarios = { ...hostScenarios, ...providerScenarios };

it.each(methods.filter((method) => !NOT_PROMISED.includes(method)))("%s takes effect", async (method) => {
  const scenario = scenarios[method];
  if (!scenario) return expect.fail("Write a scenario that sees it take effect.");
  expect(JSON.stringify(await scenario(method))).toContain(MARK);
  // Without the call there is nothing to see, so it is the call that made the difference.
  expect(JSON.stringify(await scenario("absent"))).not.toContain(MARK);
});
