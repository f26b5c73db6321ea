import { asFiniteNumberInRange } from "../../coerce/numbers.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { ToolInputError } from "../../tools/tool-input-error.js";

export interface OutboundLocation {
  latitude: number;
  longitude: number;
  /** In metres. */
  accuracy?: number;
  name?: string;
  address?: string;
}

/** Throws for a place that is not on the map. */
export const normalizeOutboundLocation = (raw: unknown, label = "location"): OutboundLocation | undefined => {
  if (raw === undefined || raw === null) return undefined;
  const fields = asNonArrayRecord(raw);
  const within = (key: string, min: number, max: number): number => {
    const value = asFiniteNumberInRange(fields[key], { min, max });
    if (value === undefined) throw new ToolInputError(`Give ${label}.${key} as a number from ${min} to ${max}.`);
    return value;
  };
  const [name, address] = [fields.name, fields.address].map(normalizeOptionalString);
  return {
    latitude: within("latitude", -90, 90),
    longitude: within("longitude", -180, 180),
    ...(fields.accuracy !== undefined && { accuracy: within("accuracy", 0, 1500) }),
    ...(name && { name }),
    ...(address && { address }),
  };
};
