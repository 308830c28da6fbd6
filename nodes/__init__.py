"""Node trees and materials, as code. They read only mesh attributes and modifier inputs."""
