const UNITS = ["byte", "kilo", "mega", "giga", "tera"] as const;
type Unit = (typeof UNITS)[number];

/** Both styles count in 1,024s: `iec` writes `KiB`, and `legacy-binary` writes `KB`. */
export const formatByteSize = (
  bytes: number,
  options: {
    style: "iec" | "legacy-binary";
    maxUnit: Unit;
    separator: string;
    fractionDigits: number | ((value: number, unit: Unit) => number | null);
  },
): string => {
  const { style, maxUnit, separator, fractionDigits } = options;
  let power = 0;
  while (bytes >= 1024 ** (power + 1) && power < UNITS.indexOf(maxUnit)) power++;
  const value = bytes / 1024 ** power;
  const digits = typeof fractionDigits === "function" ? fractionDigits(value, UNITS[power] ?? maxUnit) : fractionDigits;
  const prefix = power === 0 ? "" : "KMGT".charAt(power - 1) + (style === "iec" ? "i" : "");
  return `${digits === null ? value : value.toFixed(digits)}${separator}${prefix}B`;
};
