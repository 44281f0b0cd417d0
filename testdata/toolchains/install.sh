#!/bin/sh
# Installs the pinned package managers and git add-ons that tests run into .tools/toolchains/, with Rust,
# Java and CMake where the machine has none, and fetches the packages that the tests then install offline.
# Its bin/ has a link to each program, and they all work under a throwaway HOME. Needs micromamba and npm.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$here/../../.tools/toolchains/bin"
tools=$(cd -P "$here/../../.tools/toolchains" && pwd)

# part NAME COMMAND... has the command fill the folder $part, unless the same command already has.
part() {
	part=$tools/$1
	shift
	[ "$(cat "$part.stamp" 2>/dev/null)" = "$*" ] && return
	rm -rf "$part" "$part.stamp"
	"$@"
	echo "$*" >"$part.stamp"
}

from_conda() {
	micromamba create --quiet --yes --prefix "$part" --override-channels --channel conda-forge "$@"
}

from_npm() {
	npm install --prefix "$part" --no-save --ignore-scripts --no-audit --no-fund --loglevel error "$@"
}

# link FOLDER PROGRAM... puts programs of the folder into bin/.
link() {
	folder=$1
	shift
	for program; do
		[ "$(readlink "$tools/bin/$program")" = "$folder/$program" ] || ln -sf "$folder/$program" "$tools/bin/"
	done
}

missing() {
	! "$1" --version >/dev/null 2>&1
}

# gradle_wrapper VERSION leaves in wrapper/ the files that a project commits. They name a distribution on this disk.
gradle_wrapper() {
	from_conda --no-deps "gradle=$1"
	python3 -m zipfile --create "$part/gradle.zip" "$part/share/gradle-$1"
	mkdir "$part/wrapper"
	: >"$part/wrapper/settings.gradle"
	"$part/bin/gradle" --quiet --no-daemon --gradle-user-home "$part/home" --project-dir "$part/wrapper" \
		wrapper --gradle-distribution-url "file://$part/gradle.zip"
	(cd "$part" && rm -r bin share home wrapper/.gradle wrapper/settings.gradle)
}

# wheels NAME==VERSION... puts each wheel into a folder of its name, as a simple index has them.
wheels() {
	for pin; do
		python3 -m pip download --quiet --no-deps --only-binary :all: --dest "$part/${pin%==*}" "$pin"
	done
}

# tarballs NAME@VERSION... puts each package's archive and manifest into a folder of its name.
tarballs() {
	for pin; do
		folder=$part/${pin%@*}
		mkdir -p "$folder"
		archive=$(npm pack --loglevel error --pack-destination "$folder" "$pin")
		mv "$folder/$archive" "$folder/package.tgz"
		tar -xzOf "$folder/package.tgz" package/package.json >"$folder/package.json"
	done
}

# maven_repository CHECKSUM runs the Maven project's tests, since Maven fetches some of its parts only then.
# The checksum serves the stamp.
maven_repository() {
	sample=$part/sample
	mkdir -p "$sample/src/main/java" "$sample/src/test/java"
	for file in pom.xml src/main/java/Calc.java src/test/java/AddTest.java; do
		awk -v header="-- project/$file --" '/^-- .* --$/ { inside = $0 == header; next } inside' \
			"$here/projects/maven.txtar" "$here/projects/java.txtar" >"$sample/$file"
	done
	trust=
	if [ -n "${SSL_CERT_FILE:-}" ]; then # which Java does not read
		"$tools/conda/bin/openssl" pkcs12 -export -nokeys -jdktrust anyExtendedKeyUsage \
			-in "$SSL_CERT_FILE" -out "$sample/trust.p12" -passout pass:public
		trust="-Djavax.net.ssl.trustStore=trust.p12 -Djavax.net.ssl.trustStorePassword=public"
	fi
	(cd "$sample" && MAVEN_OPTS="${MAVEN_OPTS:-} $trust" mvn --quiet --batch-mode -Dmaven.repo.local="$part" test)
	rm -r "$sample"
}

part conda from_conda python=3.12 pip uv=0.12.21 poetry=2.5.1 pre-commit=4.7.0 git-lfs=3.7.1 lefthook=2.1.4
link "$part/bin" python3 uv poetry pre-commit git-lfs lefthook

# Claude Code's own sandbox needs these on Linux.
if [ "$(uname)" = Linux ]; then
	part sandbox from_conda bubblewrap socat
	link "$part/bin" bwrap socat
fi

part github from_conda gh=2.102.0 actionlint=1.7.12 jq
link "$part/bin" gh actionlint jq

part environments from_conda direnv=2.37.1 mise=2026.4.3
link "$part/bin" direnv mise

part postgres from_conda postgresql=17
link "$part/bin" initdb postgres psql

part pnpm from_npm pnpm@10.34.10
link "$part/node_modules/.bin" pnpm

if missing cargo; then
	part rust from_conda rust=1.95.0
	link "$part/bin" cargo rustc rustdoc
fi

if missing javac || missing mvn; then
	part java from_conda openjdk=17 maven=3.9.16
	link "$part/bin" java javac mvn
fi

if missing cmake || missing make; then
	part cmake from_conda cmake=3.31 make
	link "$part/bin" cmake ctest make
fi

part bun from_conda bun=1.3.11
link "$part/bin" bun

# conda-forge has no RSpec, so Ruby comes from the system's packages.
if missing rspec || missing rake || missing bundle; then
	if command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
			ruby-rspec ruby-minitest ruby-bundler rake
	else
		echo "install.sh: note: the Ruby projects need Ruby with Bundler, Rake, Minitest and RSpec" >&2
	fi
fi

PATH=$tools/bin:$PATH

part gradle gradle_wrapper 9.3.1

# The packages that the projects in projects/ depend on, which their tests serve on loopback.
part registry/python wheels setuptools==80.9.0 \
	pytest==8.4.2 colorama==0.4.6 iniconfig==2.1.0 packaging==25.0 pluggy==1.6.0 pygments==2.19.2 \
	django==5.2.7 asgiref==3.10.0 sqlparse==0.5.3 ruff==0.14.0
part registry/npm tarballs ms@2.1.3 typescript@5.9.3
part registry/maven maven_repository "$(cksum <"$here/projects/maven.txtar")"
