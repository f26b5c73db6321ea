/** Asks the compiler what the package's own entry points export. */
import { fileURLToPath } from "node:url";
import { API, type Checker, SymbolFlags, type Symbol as TsSymbol, type Type, TypeFormatFlags } from "typescript/sync";
import { ENTRY_POINTS } from "./exports.js";

export interface PublicTypes {
  readonly entries: ReadonlyArray<{ specifier: string; values: ReadonlyArray<string>; types: ReadonlyArray<string> }>;
  /** Each export, and each named type that they lead to, spelt out. They are in order of name. */
  readonly declarations: ReadonlyArray<string>;
  /** The params and the result of each of the gateway's methods, in the same notation. */
  readonly methods: ReadonlyArray<string>;
}

const fromRoot = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

const isIn = (folder: string, { declarations: [first] }: TsSymbol): boolean =>
  first?.path.toLowerCase().startsWith(fromRoot(folder).toLowerCase()) ?? false;

/** The types that plugins see are OpenClaw's, and so are not followed. */
const isOurs = (symbol: TsSymbol): boolean => isIn("src/", symbol) && !isIn("src/domain/contract/", symbol);

/** Named, and not spelt out: what follows from the gateway's methods, and all services at once. */
const OPAQUE = [
  ...["Operations", "EffectClient", "makeClient", "MethodName", "ParamsOf", "ResultOf"],
  ...["HostServices", "Ports"],
];

/** The compiler prints all the error codes wherever one may stand. No other union is nearly as long. */
const CODES = /"\w+"(?: \| "\w+"){100,}/g;

const FORMAT = TypeFormatFlags.NoTruncation | TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;

const spellOut = (
  checker: Checker,
  exported: ReadonlyArray<TsSymbol>,
  operations: TsSymbol,
): Omit<PublicTypes, "entries"> => {
  // A set visits what is added to it while it is walked.
  const wanted = new Set(exported);
  const seen = new Set<Type>();

  const membersOf = (type: Type): ReadonlyArray<TsSymbol> =>
    type
      .getProperties()
      .filter(
        (member) => isIn("src/", member) && !member.getJsDocTags(checker).some(({ name }) => name === "internal"),
      );

  /** A tag has its service's interface as `Service`. One that is not exported is out of an application's reach. */
  const serviceOf = (symbol: TsSymbol): TsSymbol | undefined =>
    symbol.flags & SymbolFlags.Class ? checker.getTypeOfSymbol(symbol).getProperty("Service") : undefined;

  const follow = (type: Type): void => {
    if (seen.has(type)) return;
    seen.add(type);
    const alias = type.getAliasSymbol();
    const named = alias ?? type.getSymbol();
    const isNamed = named && named.flags & (SymbolFlags.TypeAlias | SymbolFlags.Interface | SymbolFlags.Class);
    if (!isNamed) followParts(type);
    else if (isOurs(named) && !serviceOf(named)) wanted.add(named);
    (alias ? type.getAliasTypeArguments() : type.isTypeReference() ? checker.getTypeArguments(type) : []).forEach(
      follow,
    );
  };

  const followParts = (type: Type): void => {
    if (type.isUnionType() || type.isIntersectionType()) type.getTypes().forEach(follow);
    if (!type.isObjectType()) return;
    for (const { valueType } of checker.getIndexInfosOfType(type)) follow(valueType);
    for (const member of membersOf(type)) follow(checker.getTypeOfSymbol(member));
    for (const signature of type.getCallSignatures()) {
      for (const parameter of signature.getParameters()) follow(checker.getTypeOfSymbol(parameter));
      follow(signature.getReturnType());
    }
  };

  const print = (type: Type, flags = 0): string =>
    checker
      .typeToString(type, undefined, FORMAT | flags)
      .replaceAll("readonly ", "")
      .replace(CODES, "Code");

  const isRecord = (type: Type): boolean => type.isObjectType() && membersOf(type).length > 0;

  /** One member to a line, so that a change is a small diff. */
  const block = (type: Type, indent = ""): string => {
    const lines = membersOf(type).map((member) => {
      const own = checker.getTypeOfSymbol(member);
      const isOptional = member.flags & SymbolFlags.Optional;
      const text = inline(own, `${indent}  `);
      return `${indent}  ${member.name}${isOptional ? `?: ${text.replace(/ \| undefined$/, "")}` : `: ${text}`};\n`;
    });
    return `{\n${lines.join("")}${indent}}`;
  };

  /** A type where it is used. A record with no name is a block, also in a list or a union. */
  const inline = (type: Type, indent: string): string => {
    const text = print(type);
    if (!text.includes("{")) return text;
    if (type.isUnionType() && type.getTypes().every((each) => !print(each).includes("=>"))) {
      const parts = type.getTypes().map((each) => inline(each, indent));
      if (parts.some((part) => part.includes("\n")))
        return parts.join(" | ").replace(/^undefined \| (.*)/s, "$1 | undefined");
    }
    const [item] = type.isTypeReference() && text.endsWith("}[]") ? checker.getTypeArguments(type) : [];
    if (item) return `${inline(item, indent)}[]`;
    return isRecord(type) && text.startsWith("{") && !checker.getIndexInfosOfType(type).length
      ? block(type, indent)
      : text;
  };

  const typeAt = (type: Type, name: string): Type => {
    const symbol = type.getProperty(name);
    if (!symbol) throw new Error(`${print(type)} has no ${name}.`);
    return checker.getTypeOfSymbol(symbol);
  };

  const method = (rpc: Type): string => {
    const [params, result] = ["payloadSchema", "successSchema"].map((name) => {
      const type = typeAt(typeAt(rpc, name), "Type");
      follow(type);
      return inline(type, "  ");
    });
    return `method ${print(typeAt(rpc, "_tag"))} {\n  params: ${params};\n  result: ${result};\n}`;
  };

  const declare = (symbol: TsSymbol): string => {
    const { name, flags } = symbol;
    if (OPAQUE.includes(name) || !isOurs(symbol)) return `// ${name} is not spelt out.`;
    const isType = flags & SymbolFlags.Type;
    const declared = isType ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getTypeOfSymbol(symbol);
    const service = serviceOf(symbol);
    const type = service ? checker.getTypeOfSymbol(service) : declared;
    // `stripInternal` misses the members of a type that is written inside the tag, so they would be published.
    if (service && !type.isClassOrInterface() && membersOf(type).length < type.getProperties().length) {
      throw new Error(`${name} has internal members. Give its tag a named interface.`);
    }
    followParts(type);
    if (!isType) return `const ${name}: ${print(type)};`;
    if (service) return `service ${name} ${block(type)}`;
    if (flags & SymbolFlags.Class) return `class ${name} ${block(type)}`;
    return isRecord(type)
      ? `interface ${name} ${block(type)}`
      : `type ${name} = ${print(type, TypeFormatFlags.InTypeAlias)};`;
  };

  const group = checker.getTypeOfSymbol(operations);
  const [rpcs] = group.isTypeReference() ? checker.getTypeArguments(group) : [];
  if (!rpcs?.isUnionType()) throw new Error(`${operations.name} is not a group of operations.`);
  const methods = rpcs.getTypes().map(method).sort();

  const texts: Array<readonly [name: string, text: string]> = [];
  for (const symbol of wanted) texts.push([symbol.name, declare(symbol)]);
  return { methods, declarations: texts.sort(([a], [b]) => a.localeCompare(b, "en")).map(([, text]) => text) };
};

export const publicTypes = (): PublicTypes => {
  const api = new API({ cwd: fromRoot("") });
  try {
    const fileOf = (path: string): string => fromRoot(`src/adapters/${path}.ts`);
    const { options } = api.parseConfigFile(fromRoot("tsconfig.json"));
    const { checker } = api.createProgram(Object.values(ENTRY_POINTS).map(fileOf), options).getProject();
    const exportsOf = (path: string): ReadonlyArray<TsSymbol> => {
      const module = checker.getSymbolOfSourceFile(fileOf(path));
      if (!module) throw new Error(`${fileOf(path)} is not a module.`);
      return checker.getExportsOfModule(module);
    };
    const operations = exportsOf("rpc/groups/all").find(({ name }) => name === "HostOperations");
    if (!operations) throw new Error("rpc/groups/all.ts does not export HostOperations.");
    const modules = Object.entries(ENTRY_POINTS).map(([subpath, path]) => {
      const exports = exportsOf(path).map((symbol) => ({
        name: symbol.name,
        target: symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
      }));
      return { specifier: subpath.replace(".", "chela"), exports };
    });
    return {
      entries: modules.map(({ specifier, exports }) => {
        const names = (areValues: boolean): ReadonlyArray<string> =>
          exports
            .filter(({ target }) => Boolean(target.flags & SymbolFlags.Value) === areValues)
            .map(({ name, target }) => (name === target.name ? name : `${name} = ${target.name}`))
            .sort();
        return { specifier, values: names(true), types: names(false) };
      }),
      ...spellOut(
        checker,
        modules.flatMap(({ exports }) => exports.map(({ target }) => target)),
        operations,
      ),
    };
  } finally {
    api.close();
  }
};
