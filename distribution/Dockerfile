# An image of the packfs command, from the archive. See docs/install.md.
FROM eclipse-temurin:17-jre

ADD target/packfs-*.tar.gz /opt/
RUN ln -s /opt/packfs-* /opt/packfs && install -d -m 700 -o 10001 /var/lib/packfs

USER 10001
ENV HOME=/var/lib/packfs PACKFS_OPTS="-XX:MaxRAMPercentage=60 -XX:+ExitOnOutOfMemoryError"
VOLUME /var/lib/packfs

# The script ends in exec, so the JVM gets SIGTERM and drains.
ENTRYPOINT ["/opt/packfs/bin/packfs"]
