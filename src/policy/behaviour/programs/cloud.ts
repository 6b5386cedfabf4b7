// Clouds, clusters and hosting. What is not known to be a query changes something out there.

import type { Command } from '../command.ts';
import type { Table } from '../table.ts';
import { isKnown } from '../values.ts';
import { LOOKS, QUERIES } from './common.ts';

const SECRET =
  /secret|credential|password|token|\bkeys?\b|login|\bauth\b|decrypt|get-parameter|connection-string|appsettings|\benv\b|variables|kubeconfig|get-function|list-functions|describe-(instance-attribute|task-definition|launch-template-versions)|\bconfigure\b/;
const DESTROYS = /^(delete|terminate|destroy|remove|purge|rm|rb)\b/;
const ASKS = /^((describe|list|get|show)(-|$)|(ls|status|version|help|info|logs|tail|read|whoami|filter-log-events)$)/;
const CHANGES =
  /^(create|update|set|add|put|deploy|run|start|stop|restart|reset|ssh|scp|exec|execute|invoke|call|submit|publish|import|apply|enable|disable|cp|mv|sync|rsync|up)\b/;

/** These name a service and then a verb, such as `aws ec2 describe-instances` and `gcloud run services list`. */
function byVerb(command: Command): void {
  const { operands, program } = command;
  const path = operands.slice(0, program === 'aws' ? 2 : 5);
  // The first word is a service, even if it reads like a verb.
  const verb =
    path.find(
      (word, index) =>
        (index > 0 || path.length === 1) && (ASKS.test(word) || DESTROYS.test(word) || CHANGES.test(word)),
    ) ?? '';
  const upToVerb = path.slice(0, path.indexOf(verb) + 1 || undefined);
  command.named(...upToVerb);
  if (SECRET.test(upToVerb.join(' '))) command.does('secret');
  if (path.some((word) => DESTROYS.test(word))) command.does('destroy');
  else if (!ASKS.test(verb) || !upToVerb.every(isKnown)) command.does('publish');
  // `aws s3api get-object` and its like write to their last operand.
  else command.does(program === 'aws' && operands.length > 2 && verb.startsWith('get') ? 'unknown' : 'query');
}

function kubectlGet(command: Command): void {
  const names = [...command.operands, ...command.values('--raw')];
  if (names.some((word) => /(^|[,/])secrets?\b/i.test(word) || !isKnown(word.slice(0, 1)))) command.does('secret');
}

export const CLOUD: Table = {
  'aws|gcloud|az|doctl|gsutil|hcloud|oci|eksctl': {
    options: {
      text: '--profile --region --project --output -o --query --format --filter --zone -g --resource-group -n --name',
      unknown: '--endpoint-url --flags-file',
      writes: '--file',
    },
    judge: byVerb,
  },

  'kubectl|oc|helm': {
    does: 'publish',
    helps: true,
    options: {
      text: '-n --namespace --context --kube-context -o --output -l --selector -c --raw',
      flag: '-A',
      loads: '--kubeconfig',
      unknown: '-s --server --kube-apiserver',
    },
  },
  'kubectl|oc get': { does: 'query', options: { unknown: '-f --filename -k' }, judge: kubectlGet },
  'kubectl|oc describe|logs|top|events|explain|version|api-resources|api-versions|wait': QUERIES,
  'kubectl|oc cluster-info': { does: 'query', operands: 'unknown' },
  'kubectl|oc rollout status|history': QUERIES,
  'kubectl|oc auth can-i|whoami': QUERIES,
  'kubectl|oc config': 'system',
  'kubectl|oc config current-context|get-contexts|get-clusters': LOOKS,
  'kubectl|oc config view': { ...LOOKS, options: { secret: '--raw --flatten' } },
  'kubectl|oc delete|drain': 'destroy',
  'kubectl|oc exec|run|debug': { does: 'publish', judge: (command) => command.mayRun(command.words.slice(2)) },
  'helm list|ls|status|history|search|show|version|help': QUERIES,
  'helm repo|dependency list': QUERIES,
  'kubectl kustomize': { does: 'build', options: { code: '--enable-exec --enable-alpha-plugins --helm-command' } },
  'helm lint|template': { does: 'build', options: { code: '--post-renderer' } },
  'helm get': 'secret',
  'helm uninstall|delete|rollback': 'destroy',
  'kustomize build': { does: 'build', options: { code: '--enable-exec --enable-alpha-plugins' } },

  'terraform|tofu|terragrunt': { does: 'publish', wordOptions: true, helps: true, options: { folder: '-chdir' } },
  'terraform|tofu|terragrunt fmt|validate': 'build',
  'terraform|tofu|terragrunt version': LOOKS,
  'terraform|tofu|terragrunt init|plan|providers|graph': 'unknown',
  'terraform|tofu|terragrunt state|workspace list': QUERIES,
  'terraform|tofu|terragrunt output|show|console': 'secret',
  'terraform|tofu|terragrunt state show|pull': 'secret',
  'terraform|tofu|terragrunt|pulumi|cdk destroy': 'destroy',
  'tflint|tfsec|checkov|cfn-lint|ansible-lint|kubeconform': 'build',
  'cdk|sam|packer synth|synthesize|validate|fmt|ls|list': 'build',

  'sam build': 'build',
  'pulumi|cdk|sam|sst|serverless|sls|ansible|ansible-playbook|packer|argocd|flux|skaffold|kamal|cap|fastlane|eas|amplify|stripe|eb|dokku|helmfile|nomad|azd|ansible-pull':
    'publish',
  'vercel|netlify|wrangler|fly|flyctl|heroku|railway|firebase|supabase|surge|gh-pages': {
    does: 'publish',
    helps: true,
  },
  'vercel|netlify|wrangler|fly|flyctl|heroku|railway|firebase|supabase|pulumi ls|list|logs|whoami|version|inspect':
    QUERIES,
  'eb|helmfile|nomad|flux|argocd status|list|logs|events|version|check': QUERIES,
  'flux get': QUERIES,
  'netlify|fly|flyctl|railway status': QUERIES,
  'vercel|netlify|wrangler|fly|flyctl|heroku|railway|supabase|pulumi env|secret|secrets|config|variables|auth|login|tokens':
    'secret',
  'vercel|netlify|wrangler|supabase dev|start|status|gen|types|build': 'unknown',
  'supabase db reset': 'destroy',
};
