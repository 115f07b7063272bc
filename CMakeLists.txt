cmake_minimum_required(VERSION 3.28)
project(MSKAI)

# Whoever publishes the extension gives the address of its repository.
set(MSKAI_REPOSITORY "https://example.org/MSKAI" CACHE STRING "Web address of the repository")
set(EXTENSION_HOMEPAGE "${MSKAI_REPOSITORY}#readme")
set(EXTENSION_CONTRIBUTORS "The MSK AI contributors")
set(EXTENSION_DESCRIPTION "Musculoskeletal CT, ultrasound and MRI methods that run on a laptop. Research software.")
set(EXTENSION_ICONURL "${MSKAI_REPOSITORY}/raw/main/Resources/MSKAI.png")
set(EXTENSION_SCREENSHOTURLS "${MSKAI_REPOSITORY}/raw/main/docs/images/elbow.png")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

# The package goes beside the modules, which is on Slicer's Python path.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} mskai/*.py)
ctkMacroCompilePythonScript(
  TARGET_NAME MSKAIPackage
  SCRIPTS ${scripts}
  DESTINATION_DIR ${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}
  INSTALL_DIR ${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}
  NO_INSTALL_SUBDIR
)
# Its resources go inside it, with the list of what the worker needs.
file(COPY Resources/ pyproject.toml DESTINATION ${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/mskai/resources)
install(
  DIRECTORY ${PROJECT_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/mskai/resources
  DESTINATION ${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}/mskai
  COMPONENT RuntimeLibraries
)

macro(mskai_add_module name)
  slicerMacroBuildScriptedModule(NAME ${name} SCRIPTS ${name}.py RESOURCES Resources/Icons/${name}.png WITH_GENERIC_TESTS)
  if(BUILD_TESTING)
    slicer_add_python_unittest(SCRIPT ${name}.py)
  endif()
endmacro()

add_subdirectory(ElbowCTReconstruction)
add_subdirectory(FlexICLSegmenter)
add_subdirectory(UltrasoundAvulsion)
add_subdirectory(MuscleStrainDetector)
add_subdirectory(BankartClassifier)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
