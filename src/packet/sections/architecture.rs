//! For a plan: the packages, how they talk to the outside and to each other, and their cycles.

use std::collections::{BTreeMap, BTreeSet};

use super::most_first;
use crate::config::Section;
use crate::graph::{Graph, PackageGraph, package_of};
use crate::lang::{self, tooling};
use crate::model::{Edge, EdgeKind, FileClass, FileId, SymbolKind, paths};
use crate::packet::Scene;
use crate::packet::block::{Block, Detail};
use crate::packet::focus::Focus;
use crate::packet::row::{Row, Transport};
use crate::text::{self, terms};

const MOST_PACKAGES: usize = 22;

/// Words in the names of libraries that carry data between processes.
const TRANSPORTS: [(&str, &str); 5] = [
    (
        "HTTP",
        "http https http2 httpx requests urllib urllib3 aiohttp flask fastapi starlette werkzeug wsgiref express koa fastify axios undici gin echo chi reqwest hyper axum actix warp okhttp3 servlet",
    ),
    ("RPC", "grpc grpcio tonic protobuf prost thrift rpc xmlrpc graphql trpc"),
    ("sockets", "socket websocket websockets ws tungstenite smtplib"),
    ("queue", "kafka kafkajs sarama amqp amqplib pika nats celery kombu sqs pubsub bullmq jms"),
    (
        "storage",
        "sql sqlite sqlite3 rusqlite sqlx sqlalchemy diesel psycopg psycopg2 pg pgx postgres mysql redis mongodb mongoose pymongo prisma gorm memcache",
    ),
];

pub struct Map<'a> {
    graph: &'a Graph<'a>,
    whole: PackageGraph<'a>,
    /// The packages that the task is about, best first.
    involved: Vec<&'a str>,
}

impl<'a> Map<'a> {
    pub fn draw(scene: &Scene<'a>, focus: &Focus) -> Self {
        let (graph, files) = (scene.graph, scene.graph.files().product());
        let best: Vec<FileId> = focus.files(6).into_iter().filter(|file| files.binary_search(file).is_ok()).collect();
        let named = scene.named.folders.iter().filter_map(|folder| {
            paths::ancestors(graph.path(graph.files().under(folder).next()?)).find(|above| above == folder)
        });
        let kept = text::distinct(named.chain(best.iter().take(3).map(|&file| package_of(graph.path(file)))));
        let whole = graph.packages().map(&files, &kept, MOST_PACKAGES);
        let involved = text::distinct(best.iter().filter_map(|&file| whole.holder(graph.path(file))));
        Self { graph, whole, involved }
    }

    /// The involved packages, then the largest.
    fn in_order(&self) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.whole.packages.keys().copied().collect();
        names.sort_by_key(|name| {
            (
                self.involved.iter().position(|involved| involved == name).unwrap_or(usize::MAX),
                std::cmp::Reverse(self.whole.packages[name].files.len()),
            )
        });
        names
    }

    pub fn packages(&self) -> Option<Block> {
        let row = |name: &str| {
            let package = &self.whole.packages[name];
            let imports = package.imports_by_weight().into_iter().map(|(target, count)| (target.to_owned(), count));
            let outside = most_first(package.outside.iter().map(|(&name, imports)| (name, imports.len())));
            Row::Package { name: name.to_owned(), files: package.files.len(), imports: imports.collect(), outside }
        };
        Some(Block::new(Section::Packages, self.in_order().into_iter().map(row))?.or(Detail::Brief).or(Detail::Terse))
    }

    pub fn boundaries(&self) -> Option<Block> {
        let unit_files: BTreeSet<&str> = tooling::listed(|it| it.unit_files).chain(["Dockerfile"]).collect();
        let graph = self.graph;
        let is_unit = |&file: &FileId| {
            matches!(graph.class(file), FileClass::Source | FileClass::Config)
                && unit_files.contains(paths::file_name(graph.path(file)))
        };
        let has_code = |folder: &&str| {
            graph
                .files()
                .under(folder)
                .any(|file| graph.class(file) == FileClass::Source && graph.language(file).is_some())
        };
        let is_library = |folder: &&str| {
            lang::folder_modules().any(|name| graph.files().find(&paths::child(folder, name)).is_some())
        };
        let units: BTreeSet<&str> = graph
            .files()
            .indexed()
            .filter(is_unit)
            .map(|file| paths::folder(graph.path(file)))
            .filter(|folder| has_code(folder) && !is_library(folder))
            .collect();
        let mut rows = Vec::from_iter((units.len() > 1).then(|| Row::Units(owned(units))));
        for name in self.in_order() {
            let mut by_kind: BTreeMap<&str, Vec<(FileId, &str)>> = BTreeMap::new();
            for &(file, import) in self.whole.packages[name].outside.values().flatten() {
                if let Some(kind) = transport_of(&import.module) {
                    by_kind.entry(kind).or_default().push((file, &import.module));
                }
            }
            let transport = |(kind, imports): (_, Vec<(FileId, &str)>)| Transport {
                kind,
                modules: owned(text::distinct(imports.iter().map(|&(_, module)| module))),
                files: text::distinct(imports.iter().map(|&(file, _)| file)),
            };
            if !by_kind.is_empty() {
                rows.push(Row::Boundary {
                    package: name.to_owned(),
                    transports: by_kind.into_iter().map(transport).collect(),
                });
            }
        }
        Block::new(Section::Boundaries, rows)
    }

    pub fn cross_imports(&self) -> Option<Block> {
        let graph = self.graph;
        let all = self
            .whole
            .packages
            .iter()
            .flat_map(|(from, package)| package.imports.iter().map(move |(to, edges)| (*from, *to, edges)));
        let rank = |name: &str| self.involved.iter().position(|involved| *involved == name).unwrap_or(usize::MAX);
        let mut crossing: Vec<(&str, &str, &Vec<Edge>)> =
            all.filter(|(from, to, _)| self.involved.is_empty() || rank(from).min(rank(to)) < 3).collect();
        crossing.sort_by_key(|(from, to, edges)| {
            (rank(to).min(rank(from).saturating_add(1)), std::cmp::Reverse(edges.len()))
        });
        let row = |&(from, to, edges): &(&str, &str, &Vec<Edge>)| {
            let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
            for file in text::distinct(edges.iter().map(|edge| edge.from.file)).into_iter().take(20) {
                let is_crossing = |edge: &&Edge| {
                    matches!(edge.kind, EdgeKind::Calls | EdgeKind::Uses)
                        && !edge.is_guessed()
                        && self.whole.holder(graph.path(edge.to.file)) == Some(to)
                        && graph.symbol(edge.to).kind != SymbolKind::Field
                };
                for edge in graph.links(file).edges.iter().filter(is_crossing) {
                    *uses.entry(graph.name(edge.to)).or_default() += 1;
                }
            }
            Row::CrossImport { from: from.to_owned(), to: to.to_owned(), edges: edges.clone(), names: most_first(uses) }
        };
        Block::new(Section::CrossImports, crossing.iter().take(10).map(row))
    }

    pub fn cycles(&self) -> Option<Block> {
        let row = |(group, way): (Vec<&str>, Vec<&str>)| Row::Cycle { way: owned(way), group_size: group.len() };
        Block::new(Section::Cycles, self.whole.cycles().into_iter().map(row))
    }
}

fn transport_of(module: &str) -> Option<&'static str> {
    let is_among = |known: &str| terms::words(module).any(|word| text::is_among(&word.to_ascii_lowercase(), known));
    TRANSPORTS.iter().find(|(_, known)| is_among(known) && !module.ends_with("parse")).map(|&(kind, _)| kind)
}

fn owned<'n>(names: impl IntoIterator<Item = &'n str>) -> Vec<String> {
    names.into_iter().map(str::to_owned).collect()
}
