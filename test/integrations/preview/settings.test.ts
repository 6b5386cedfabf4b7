import { afterEach, describe, expect, it, vi } from 'vitest';
import { folder } from './kit.ts';

const OWN_VARIABLES = /^(npm_config_|AWS_|CLOUDSDK_|KUBECONFIG|HELM_|TF_)/i;
const manifest = (fields) => ({
  'package.json': `\uFEFF${JSON.stringify({ name: 'shop', version: '1.4.0', ...fields })}`,
});

/** A folder that is also the user's home. */
function home(files) {
  const made = folder(files);
  for (const name of Object.keys(process.env)) if (OWN_VARIABLES.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HOME', made.cwd);
  const names = async (command) => (await made.look(command)).map(({ kind, name }) => `${kind} ${name ?? ''}`.trim());
  return { ...made, names };
}

afterEach(() => vi.unstubAllEnvs());

describe('tasks and scripts', () => {
  it('shows the body of a task, with those that run around it', async () => {
    const { look, names, driftAfter, write } = home({
      ...manifest({ scripts: { predeploy: 'tsc', deploy: 'rsync dist prod:', test: 'vitest' } }),
      'sub/x': '',
    });
    for (const command of [
      'npm run deploy',
      'yarn deploy',
      'cd sub && pnpm run deploy',
      'npm --prefix sub run deploy -- -v',
    ]) {
      expect(await look(command), command).toMatchObject([
        { text: 'tsc' },
        { name: 'deploy', text: 'rsync dist prod:' },
      ]);
    }
    expect(await names('npm test')).toEqual(['task test']);
    expect(await names('npm install')).toEqual([]);
    expect(await names('npm run deploy -w other')).toEqual(['unmeasured']);
    const rewrite = () => write('package.json', '{"scripts":{"test":"git push -f"}}');
    expect(await driftAfter('npm test', rewrite)).toEqual({ kind: 'file', name: 'test' });
  });

  it("shows a make target's own lines", async () => {
    const { look } = home({
      Makefile: 'A := 1\r\n.PHONY: all\r\nall: b\r\n\techo all\r\n\r\n# Ships\r\nship:\r\n\tscp a b:\r\n',
    });
    expect(await look('make ship')).toMatchObject([{ kind: 'task', name: 'ship', text: 'ship:\n\tscp a b:' }]);
    expect(await look('make -j 4')).toMatchObject([{ text: 'all: b\n\techo all' }]);
  });

  it("shows a script's first lines, but nothing of a file of credentials", async () => {
    const { look } = home({
      'long.sh': `#!/bin/sh\n${'echo\n'.repeat(20)}`,
      'short.py': 'print(1)\n',
      '.env': 'A=b\n',
    });
    expect(await look('./long.sh')).toMatchObject([
      { kind: 'script', text: `#!/bin/sh${'\necho'.repeat(7)}`, more: true },
    ]);
    expect(await look('python3 short.py')).toMatchObject([{ name: 'short.py', text: 'print(1)', more: undefined }]);
    expect(await look('source .env')).toEqual([]);
  });
});

it.each([
  ['npm publish', {}, '', 'https://registry.npmjs.org/'],
  ['npm publish', {}, 'registry = https://a.example/\n', 'https://a.example/'],
  [
    'npm publish',
    { publishConfig: { registry: 'https://b.example/' } },
    'registry=https://a.example/',
    'https://b.example/',
  ],
  ['npm publish --registry https://c.example/', {}, 'registry=https://a.example/', 'https://c.example/'],
  ['npm_config_registry=https://d.example/ pnpm publish', {}, 'registry=https://a.example/', 'https://d.example/'],
  [
    'npm publish --registry=https://c.example/',
    { name: '@x/shop' },
    '@x:registry=https://e.example/',
    'https://e.example/',
  ],
])('%s, with %j and an .npmrc of %j, goes to %s', async (command, fields, npmrc, registry) => {
  const { look } = home({ ...manifest(fields), '.npmrc': npmrc });
  expect(await look(command)).toMatchObject([
    { kind: 'publish', name: fields.name ?? 'shop', version: '1.4.0', registry },
  ]);
});

describe('where a cloud command acts', () => {
  const FILES = {
    '.kube/config': 'current-context: prod\ncontexts:\n  - name: prod\n    context: { namespace: shop }\n',
    'other.yaml': 'current-context: staging\n',
    'infra/.terraform/environment': 'live',
    '.aws/config': '[default]\nregion = us-east-1\n[profile prod]\nregion = eu-west-1\n',
    '.config/gcloud/active_config': 'work\n',
    '.config/gcloud/configurations/config_work': '[core]\nproject = shop-prod\n',
  };

  it.each([
    ['kubectl delete pod web', ['context prod', 'namespace shop']],
    ['kubectl --context dev -n kube-system delete pod web', ['context dev', 'namespace kube-system']],
    ['export KUBECONFIG=other.yaml; helm uninstall web', ['context staging']],
    ['kubectl exec web -- tool --context other', ['context prod', 'namespace shop']],
    ['terraform -chdir=infra apply', ['workspace live']],
    ['terraform apply', ['workspace default']],
    ['aws s3 rb s3://x', ['profile default', 'region us-east-1']],
    ['env AWS_PROFILE=prod aws s3 rb s3://x', ['profile prod', 'region eu-west-1']],
    ['gcloud sql instances delete db', ['project shop-prod']],
    ['gcloud sql instances delete db --project=toy', ['project toy']],
    ['sudo kubectl delete pod web', ['unmeasured']],
    ['KUBECONFIG=$X kubectl delete pod web', ['unmeasured']],
    ['kubectx dev && kubectl delete pod web', ['unmeasured']],
  ])('%s: %j', async (command, found) => {
    expect(await home(FILES).names(command)).toEqual(found);
  });

  it('refuses once the context has been switched', async () => {
    const { driftAfter, write } = home(FILES);
    const drift = await driftAfter('kubectl delete pod web', () => write('.kube/config', 'current-context: other'));
    expect(drift).toEqual({ kind: 'destination' });
  });
});
